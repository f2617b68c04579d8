"""Shows watched runs: as text, as JSON, as a page, and live on a terminal."""
