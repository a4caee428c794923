data: labels.csv
target: actual
slices: [town]
gates: [{metric: accuracy, min: 0.3, slice: town}]
model: {prediction: said}
