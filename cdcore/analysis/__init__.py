"""Describing, testing and scanning partitions."""
