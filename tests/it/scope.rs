//! Which files are read, and which are skipped.
