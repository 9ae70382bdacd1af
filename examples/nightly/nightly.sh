#!/bin/sh
# One night's work on the project in this script's folder. It prints only what needs a person.
cd "$(dirname "$0")" || exit

bingo crawl --max-time 4h --json >>runs.jsonl 2>crawl.log
code=$?
bingo metrics --output bingo.prom
if [ $code -ne 0 ]; then
    cat crawl.log
    exit $code
fi
grep '^Warning' crawl.log

# One backup for each day of the week. Last week's goes only when today's is whole.
day=backups/$(date +%u)
rm -rf "$day.new"
bingo backup "$day.new" >/dev/null && rm -rf "$day" && mv "$day.new" "$day"
