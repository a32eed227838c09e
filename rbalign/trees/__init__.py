"""Unlabelled rooted trees: canonical form, enumeration, sampling, local trees and the tie-break f."""
