"""The paper's algorithms: GreedyMatching, TBAlign, RBAlign and Remark 1, with the repairs E2 to E5."""
