# No separate target: the planted concept is drawn from `concept`.
# `target=NAME` draws it from concept/NAME.yaml instead, while opt stays over `concept`.
