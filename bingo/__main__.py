from bingo.cli import main

main()
