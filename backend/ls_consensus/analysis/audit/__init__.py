"""An expert's check of a random sample: drawing it, finding the answers, and measuring the gold by them."""
