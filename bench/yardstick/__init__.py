"""The benchmark that sets the speed targets."""
