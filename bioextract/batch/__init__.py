"""Running the pipeline over a stream: chunks, and the workers that annotate them."""
