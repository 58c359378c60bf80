"""Development tools: the sandbox, the benchmark and the loopback cloud."""
