"""What differs from one system to another."""
