"""The data that the control loop publishes. Importing it loads neither a policy nor a tracker."""
