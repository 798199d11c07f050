"""User-defined parts: conversion of a mesh file or of dimensions to a prism and its socket."""
