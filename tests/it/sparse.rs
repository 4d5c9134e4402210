//! Settings and the baseline in a sparse checkout.
