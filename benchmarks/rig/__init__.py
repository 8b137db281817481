"""What the speed and scaling benchmarks stand on: made-up pages, loopback services and a stopwatch."""
