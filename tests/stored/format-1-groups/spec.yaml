data: scores.csv
target: y
group: site
slices: [plan]
costs: {false_positive: 1, false_negative: 5}
models:
  a: {score: a}
  b: {score: b}
sections: {omit: [ranking, threshold, calibration, cross_validation, comparison, slices, glossary]}
