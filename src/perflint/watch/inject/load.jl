# Given to `julia -L`. The agent gets a module that Main cannot see, and may fail without a word.
try
    Base.include(Module(:PerflintAgent), joinpath(@__DIR__, "agent.jl"))
catch
end
