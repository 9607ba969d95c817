"""The gold in the formats that it is delivered in."""
