"""The command line, the REPL, the server and the report: the only code that prints."""
