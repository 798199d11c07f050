"""Background training and evaluation jobs: submission, the queue, processes and progress."""
