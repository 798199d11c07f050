"""General-purpose utilities that know nothing about the robot."""
