# The sign of the estimated Fourier expansion up to a degree (Linial, Mansour and Nisan).
_target_: polyreg.learners.low_degree.LowDegreeClassifier
degree: auto # the concept's degree, where that is small
