"""Reports: daily summaries of play and money, and the pages, files and routes that are made from them."""
