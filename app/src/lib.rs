//! The `tenon` program: the window and the command line.
