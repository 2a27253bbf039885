name: Stalls
license: unknown
