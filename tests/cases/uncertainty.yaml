- name: Wilson intervals, against Newcombe's table
  files: {d.csv: "y,p,n\n1,1,81\n1,0,182\n0,0,20\n"}
  spec: "{data: d.csv, target: y, count: n, model: {prediction: p}}"
  expect:
    ~/test/metrics/recall/low: {near: 0.2553, within: 0.0001}
    ~/test/metrics/recall/high: {near: 0.3662, within: 0.0001}
    ~/test/metrics/false_positive_rate/high: {near: 0.1611, within: 0.0001}

- name: four perfect rows prove little
  files: {d.csv: "y,s\n1,.9\n1,.7\n0,.4\n0,.1\n"}
  spec: "{data: d.csv, target: y, model: {score: s}}"
  finds: [few_examples]
  expect:
    # Wilson's lower limit for n of n is n / (n + 1.96²). A perfect AUC takes n = 3 / (1/2 + 1/2).
    ~/test/metrics/roc_auc/low: {near: 0.4385, within: 0.0001}
    # F1 is 2J / (1 + J), and the limit of J = TP / (TP + FP + FN), 2 of 2, is 0.3424.
    ~/test/metrics/f1/low: {near: 0.5101, within: 0.0001}

- name: high accuracy that means nothing
  files: {d.csv: "won,said,n\n0,0,45000000\n1,0,1\n"}
  spec: "{data: d.csv, target: won, count: n, model: {prediction: said}}"
  finds: [no_better_than_majority, imbalanced, class_never_predicted]

# Cider: one bad apple let through costs fifty good ones thrown out.
- name: costs decide between a precise and a thorough model
  files: {d.csv: "apple,a,b,n\ngood,good,good,78\ngood,bad,good,22\nbad,bad,good,4\nbad,bad,bad,96\n"}
  spec: |
    data: d.csv
    target: apple
    positive: good
    count: n
    costs: {false_positive: 50, false_negative: 1}
    models: {a: {prediction: a}, b: {prediction: b}}
  expect:
    models/a/test/metrics/f1: 0.8764045
    models/b/test/metrics/f1: 0.9803922
    models/a/test/metrics/expected_cost: 0.11
    models/b/test/metrics/expected_cost: 1.0

- name: a threshold rule is settled on validation rows
  files:
    v.csv: "y,s\n1,.9\n1,.7\n1,.3\n0,.6\n0,.2\n0,.1\n"
    t.csv: "y,s\n1,.8\n1,.05\n0,.5\n0,.01\n"
  spec: "{data: {validation: v.csv, test: t.csv}, target: y, model: {score: s, threshold: {recall_at_least: 1}}}"
  expect: {~/validation/metrics/recall: 1.0, ~/validation/metrics/precision: 0.75, ~/test/metrics/recall: 0.5}

# Four patients, seen ten times each: recall rests on two patients, not on twenty rows.
- name: repeated rows of one group do not narrow an interval
  files: {d.csv: "who,y,p,n\na,1,1,10\nb,1,0,10\nc,0,0,10\nd,0,0,10\n"}
  spec: "{data: d.csv, target: y, group: who, count: n, model: {prediction: p}}"
  # Wilson's limit for 0.5 of 1, which has the jackknife's variance, with Student's 12.71 for 1 degree of freedom.
  # For 10 of 20 it would be 0.30.
  expect: {~/test/metrics/recall: 0.5, ~/test/metrics/recall/low: {near: 0.0015, within: 0.0001}}

- name: large weights do not narrow an interval
  files: {d.csv: "y,p,w\n1,1,5000\n1,0,5000\n0,0,5000\n0,0,5000\n"}
  spec: "{data: d.csv, target: y, weight: w, model: {prediction: p}}"
  # Wilson's limit for 1 of 2, as scipy.stats.binomtest gives it.
  expect: {~/test/metrics/recall: 0.5, ~/test/metrics/recall/low: {near: 0.0945, within: 0.0001}}
