"""What every trained part shares: the base class that Lightning drives and that is saved."""
