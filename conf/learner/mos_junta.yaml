# Juntas by Fourier coefficients and GF(2) elimination (Mossel, O'Donnell and Servedio).
_target_: polyreg.learners.mos_junta.MOSJuntaClassifier
k: ${oc.select:concept.k,6}
max_operations: 1e10
