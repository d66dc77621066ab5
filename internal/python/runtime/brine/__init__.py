"""The process in which Brine runs a tree's own Python."""
