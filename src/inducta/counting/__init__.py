"""The kernels that learners share: grouping equal rows, tallies, partitions and bitsets."""
