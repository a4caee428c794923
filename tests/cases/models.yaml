- name: oversampling balances the training rows only
  spec: |
    data: sklearn:breast_cancer
    target: target
    positive: malignant
    split: {test: 0.33, seed: 7, stratify: false}
    model: {estimator: LogisticRegression, resample: over}
  expect: {~/resampled: {malignant: 228, benign: 228}, ~/train/rows: 381, ~/test/rows: 188}

- name: undersampling
  spec: |
    data: sklearn:breast_cancer
    target: target
    positive: malignant
    split: {test: 0.33, seed: 7, stratify: false}
    model: {estimator: LogisticRegression, resample: under}
  expect: {~/resampled: {malignant: 153, benign: 153}, ~/test/per_class/malignant/support: 59}

- name: a model with margins and no probabilities
  spec: "{data: 'sklearn:digits', target: target, model: {estimator: LinearSVC}}"
  # The mean one-vs-rest roc_auc_score of StandardScaler and LinearSVC, on a stratified 20% with seed 0.
  expect: {~/test/metrics/roc_auc: {near: 0.99493, within: 0.0001}}

- name: weights reach the folds
  files: {d.csv: "y,p,w,f\n1,1,1,a\n0,1,9,a\n1,1,1,b\n0,1,9,b\n"}
  spec: "{data: d.csv, target: y, weight: w, cross_validation: {column: f, metric: accuracy}, model: {prediction: p}}"
  expect: {~/test/metrics/accuracy: 0.1, ~/cross_validation/candidates/0/mean: 0.1}

- name: test columns in another order
  files:
    train.csv: "a,b,y\n0,1,0\n1,0,1\n0,2,0\n2,0,1\n0,3,0\n3,0,1\n0,4,0\n4,0,1\n"
    test.csv: "y,b,a\n0,5,0\n1,0,5\n"
  spec: |
    data: {train: train.csv, test: test.csv}
    target: y
    cross_validation: {folds: 2}
    model: {estimator: LogisticRegression}
  expect: {~/test/metrics/accuracy: 1.0}

- name: a spec cannot name a function
  spec: "{data: 'sklearn:iris', target: target, model: {estimator: builtins.print}}"
  exit: 2
  says: [builtins.print]

- name: a pickle needs trust
  files: {m.pkl: "never opened"}
  spec: "{data: 'sklearn:iris', target: target, model: {file: m.pkl}}"
  exit: 2
  says: [--trust]

- name: saved folds do not license tuning on test rows
  files: {d.csv: "y,s,f\n1,.9,a\n0,.6,a\n1,.4,b\n0,.1,b\n"}
  spec: "{data: d.csv, target: y, cross_validation: {column: f}, model: {score: s, threshold: {maximize: f1}}}"
  exit: 2
  says: [validation]
