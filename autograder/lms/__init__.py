"""Work coming in from a learning management system, and marks and feedback going back."""
