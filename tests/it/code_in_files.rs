//! Source code inside another file: scripts, components and notebooks.
