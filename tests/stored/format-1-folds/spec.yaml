data: rows.csv
target: y
model: {estimator: GaussianNB, threshold: {recall_at_least: 0.9}}
cross_validation: {folds: 3, metric: f1}
sections: {omit: [ranking, threshold, calibration, cross_validation, comparison, slices, glossary]}
