"""The measurements of ci/benchmark."""
