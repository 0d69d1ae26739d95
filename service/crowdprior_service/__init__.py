"""The service around the library: a store, an HTTP interface, a web page and a command line."""
