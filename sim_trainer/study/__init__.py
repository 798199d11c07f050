"""The paper's experiments: training student variants, evaluating them, and writing the report."""
