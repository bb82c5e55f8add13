"""One file a subcommand: parse the arguments, call the library, write the result."""
