"""What a release offered is still there. The lists are literal: they grow, and never shrink."""
