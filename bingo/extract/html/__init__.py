"""The steps of reading a web page, from its tree to its text, links, headline and metadata."""
