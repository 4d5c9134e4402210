//! Closed sets of tokens, and how they grow.
