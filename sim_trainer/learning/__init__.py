"""Training: a teacher learns from privileged state by PPO, and a student imitates it by DAgger."""
