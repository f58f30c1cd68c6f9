# O'Donnell's Theorem 5.4: the sign of the estimated Fourier expansion on these sets.
_target_: polyreg.learners.fourier.FourierClassifier
collection: [[], [0], [1], [0, 1]]
