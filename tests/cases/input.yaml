# Files and specs as people really save them. Where a file is a variant, the clean one has AUC 0.75.
- name: semicolons, decimal commas, Windows encoding and line ends
  files: {d.csv: {text: "état;probabilité\r\nrésilié;0,9\r\nfidèle;0,6\r\nrésilié;0,4\r\nfidèle;0,1\r\n", encoding: cp1252}}
  spec: "{data: d.csv, target: état, positive: résilié, model: {score: probabilité}}"
  expect: {~/test/metrics/roc_auc: 0.75, ~/test/per_class/fidèle/support: 2}

- name: a spreadsheet's Unicode text
  files: {d.txt: {text: "y\ts\r\n1\t0.9\r\n0\t0.6\r\n1\t0.4\r\n0\t0.1\r\n", encoding: utf-16}}
  spec: "{data: d.txt, target: y, model: {score: s}}"
  expect: {~/test/metrics/roc_auc: 0.75}

- name: a title above the header, empty rows, a byte-order mark
  files: {d.csv: {text: "Scores for March,\n,\nlabel,score\n1,0.9\n\n0,0.6\n1,0.4\n0,0.1\n,\n,\n", encoding: utf-8-sig}}
  spec: "{data: d.csv, target: label, model: {score: score}}"
  expect: {~/test/rows: 4, ~/test/metrics/roc_auc: 0.75}

- name: letter case and spaces in headers and labels, scores as percentages
  files: {d.csv: " Churn , Score\nYes, 90%\nno , 60%\nYES, 40%\n No, 10%\n"}
  spec: "{data: d.csv, target: churn, model: {score: score}}"
  expect: {~/test/metrics/roc_auc: 0.75, ~/test/metrics/accuracy: 0.5}

- name: written by R
  files: {d.csv: "\"\",\"y\",\"s\"\n\"1\",TRUE,9e-01\n\"2\",FALSE,0.6\n\"3\",TRUE,0.4\n\"4\",FALSE,1e-04\n"}
  spec: "{data: d.csv, target: y, model: {score: s}}"
  expect: {~/test/metrics/roc_auc: 0.75}

- name: JSON Lines
  files: {d.jsonl: "{\"y\":true,\"s\":0.9}\n{\"y\":false,\"s\":0.6}\n{\"y\":true,\"s\":0.4}\n{\"y\":false,\"s\":0.1}\n"}
  spec: "{data: d.jsonl, target: y, model: {score: s}}"
  expect: {~/test/metrics/roc_auc: 0.75}

- name: parts of one table, columns in another order
  files: {parts/a.csv: "y,s\n1,.9\n0,.6\n", parts/b.csv: "s,y\n.4,1\n.1,0\n"}
  spec: "{data: 'parts/*.csv', target: y, model: {score: s}}"
  expect: {~/test/metrics/roc_auc: 0.75}

- name: None and NA are labels
  files: {d.csv: "y,p\nNone,None\nNA,Mild\nMild,Mild\n"}
  spec: "{data: d.csv, target: y, model: {prediction: p}}"
  expect: {~/test/confusion: {None: {None: 1}, NA: {Mild: 1}, Mild: {Mild: 1}}}

- name: leading zeros are kept
  files: {d.csv: "y,p\n01,01\n001,1\n1,1\n"}
  spec: "{data: d.csv, target: y, model: {prediction: p}}"
  expect: {~/test/confusion: {"01": {"01": 1}, "001": {"1": 1}, "1": {"1": 1}}}

- name: 1 and 1.0 agree
  files: {d.csv: "y,p\n1,1.0\n0,0.0\n1,0.0\n0,0.0\n"}
  spec: "{data: d.csv, target: y, model: {prediction: p}}"
  expect: {~/test/metrics/accuracy: 0.75, ~/test/metrics/recall: 0.5}

- name: True and 1 agree
  files: {d.csv: "y,p\nTrue,1\nFalse,0\nTrue,0\nFalse,0\n"}
  spec: "{data: d.csv, target: y, model: {prediction: p}}"
  expect: {~/test/metrics/accuracy: 0.75, ~/test/metrics/recall: 0.5}

- name: a prediction that is no true class
  files: {d.csv: "y,p\n1,1\n2,2\n2,unsure\n"}
  spec: "{data: d.csv, target: y, positive: 2, model: {prediction: p}}"
  expect: {classes: ["1", "2"], ~/test/metrics/accuracy: 0.6666667, ~/test/metrics/recall: 0.5}

- name: R's NA among 0 and 1 is missing, not a third class
  files: {d.csv: "y,p\n1,1\nNA,0\n0,0\n"}
  spec: "{data: d.csv, target: y, missing: drop, model: {prediction: p}}"
  expect: {classes: ["0", "1"], ~/test/rows: 2}

- name: labels in one file, scores in another order in a second
  files: {d.csv: "row,y\na,1\nb,0\nc,1\nd,0\n", s.csv: "row,s\nd,.1\nc,.4\nb,.6\na,.9\n"}
  spec: "{data: d.csv, id: row, target: y, model: {data: s.csv, score: s}}"
  expect: {~/test/metrics/roc_auc: 0.75}

- name: targets and predictions share no label
  files: {d.csv: "y,p\ncat,0\ndog,1\nfox,2\n"}
  spec: "{data: d.csv, target: y, model: {prediction: p}}"
  exit: 2
  says: [cat]

- name: spec labels keep their text
  files: {d.csv: "y,p\nNO,NO\nSE,010\n010,010\n"}
  spec: "{data: d.csv, target: y, classes: [NO, SE, 010], model: {prediction: p}}"
  expect: {classes: ["NO", SE, "010"]}

- name: display names follow the value
  files: {d.csv: "y,p\n0,0\n0,0\n0,0\n1,0\n"}
  spec: "{data: d.csv, target: y, classes: {1: sold, 0: kept}, model: {prediction: p}}"
  shows: [sold, kept]
  expect: {positive: "1", ~/test/per_class/1/support: 1}

- name: a repeated key
  files: {d.csv: "y,s\n1,.9\n0,.1\n"}
  spec: "data: d.csv\ntarget: y\nmodel:\n  score: s\n  threshold: 0.3\n  threshold: 0.6\n"
  exit: 2
  says: [threshold, "6"]

- name: a misspelt key
  files: {d.csv: "y,s\n1,.9\n0,.1\n"}
  spec: "data: d.csv\ntarget: y\nmodel:\n  score: s\n  treshold: 0.3\n"
  exit: 2
  says: [treshold, threshold]

- name: a blank score names its place
  files: {d.csv: "y,risk\n0,.2\n1,\n0,.4\n1,.8\n"}
  spec: "{data: d.csv, target: y, model: {score: risk}}"
  exit: 2
  says: [risk, line 3, missing]

- name: a blank score, dropped on request
  files: {d.csv: "y,risk\n0,.2\n1,NA\n0,.4\n1,.8\n"}
  spec: "{data: d.csv, target: y, missing: drop, model: {score: risk}}"
  finds: [rows_dropped]
  expect: {~/test/rows: 3}

- name: logits are not taken for probabilities
  files: {d.csv: "y,s\n1,.2\n1,.4\n0,-1.5\n"}
  spec: "{data: d.csv, target: y, model: {score: s}}"
  exit: 2
  says: [score_kind]

- name: declared logits
  files: {d.csv: "y,s\n1,.2\n1,.4\n0,-1.5\n"}
  spec: "{data: d.csv, target: y, model: {score: s, score_kind: logit}}"
  expect: {~/test/metrics/accuracy: 1.0, ~/test/metrics/log_loss: 0.4375225}

- name: rounded probabilities are accepted
  files: {d.csv: "y,p_a,p_b,p_c\na,.34,.33,.32\nb,.11,.78,.12\nc,.21,.21,.57\n"}
  spec: "{data: d.csv, target: y, model: {scores: 'p_{class}'}}"
  expect: {~/test/metrics/accuracy: 1.0}

- name: probabilities far from summing to 1
  files: {d.csv: "y,p_a,p_b,p_c\na,.4,.1,.1\nb,.1,.4,.1\nc,.1,.1,.4\n"}
  spec: "{data: d.csv, target: y, model: {scores: 'p_{class}'}}"
  exit: 2
  says: [sum]

- name: a header and no rows
  files: {d.csv: "y,s\n"}
  spec: "{data: d.csv, target: y, model: {score: s}}"
  exit: 2
  says: [rows]

- name: a blank in the split column is not a test row
  files: {d.csv: "y,s,part\n1,.9,test\n0,.2,test\n1,.8,train\n0,.3,train\n1,.99,\n0,.01,\n"}
  spec: "{data: d.csv, target: y, split: {column: part}, model: {score: s}}"
  exit: 2
  says: [part, line 6]
