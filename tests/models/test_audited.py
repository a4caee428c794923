import json
import subprocess
import sys
from pathlib import Path


def test_no_allowed_estimator_loads_a_pickle_opens_a_socket_or_writes_a_file():
    program = Path(__file__).with_name("audited.py")
    output = subprocess.run([sys.executable, "-B", program], stdout=subprocess.PIPE, check=True, timeout=600).stdout
    outcome = json.loads(output.splitlines()[-1])
    assert outcome["seen"] == {}
    assert set(outcome["control"]) == {"pickle.find_class", "socket.__new__", "open"}
    expected = {"XGBClassifier", "LGBMClassifier", "CatBoostClassifier", "Pipeline", "VotingClassifier", "SMOTE"}
    assert expected | {"GridSearchCV", "TfidfVectorizer", "FunctionTransformer"} <= set(outcome["built"])
    assert len(outcome["built"]) > 120
