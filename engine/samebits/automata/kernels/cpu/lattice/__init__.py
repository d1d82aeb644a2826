"""Running local rules on periodic tilings, laid out as shifted planes."""
