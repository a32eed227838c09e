"""Unlabelled rooted trees: canonical form, enumeration, samplers, local trees and the code f."""
