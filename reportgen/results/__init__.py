"""The results, which every output reads. Format 1: keys may be added, but none removed or given a new meaning.

They are typed dicts, since `Report.results` is the JSON itself. `reportgen schema --results` is made from these types.
"""
