"""Follows a name to its definition as a compiler would, from syntax trees and on demand."""
