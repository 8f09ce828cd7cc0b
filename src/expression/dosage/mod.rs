//! The default method for expression.
