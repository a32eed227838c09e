"""The one place where data become marks: small classes for each directed edge and for each vertex.

Numbers become quantiles, so units and scales do not matter. What a mark is worth is learnt by the engine.
"""
