"""Find the few points that would decide an estimate: isolated ones, near-duplicates and short bursts."""
