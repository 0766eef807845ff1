"""The typed options of each adapter in `benchmarks/methods/`. Loading them loads no method."""
