"""The records that pass between the stages of a build. docs/architecture.md traces one through them."""
