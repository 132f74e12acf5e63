// The part of LSL4Unity that the sample uses, on the real liblsl.
using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace LSL
{
    public enum channel_format_t { cf_float32 = 1, cf_double64 = 2, cf_string = 3 }

    static class C
    {
        [DllImport("lsl")] public static extern double lsl_local_clock();
        [DllImport("lsl")] public static extern IntPtr lsl_create_streaminfo(string name, string type, int channels, double rate, channel_format_t format, string id);
        [DllImport("lsl")] public static extern IntPtr lsl_get_desc(IntPtr info);
        [DllImport("lsl")] public static extern IntPtr lsl_append_child(IntPtr parent, string name);
        [DllImport("lsl")] public static extern IntPtr lsl_append_child_value(IntPtr parent, string name, string value);
        [DllImport("lsl")] public static extern IntPtr lsl_create_outlet(IntPtr info, int chunk, int buffered);
        [DllImport("lsl")] public static extern int lsl_push_sample_dt(IntPtr outlet, double[] row, double stamp);
        [DllImport("lsl")] public static extern int lsl_push_sample_strt(IntPtr outlet, string[] row, double stamp);
        [DllImport("lsl")] public static extern IntPtr lsl_create_continuous_resolver_byprop(string property, string value, double forget);
        [DllImport("lsl")] public static extern int lsl_resolver_results(IntPtr resolver, [Out] IntPtr[] found, uint room);
        [DllImport("lsl")] public static extern IntPtr lsl_create_inlet(IntPtr info, int buffered, int chunk, int recover);
        [DllImport("lsl")] public static extern double lsl_time_correction(IntPtr inlet, double timeout, out int error);
        [DllImport("lsl")] public static extern double lsl_pull_sample_d(IntPtr inlet, [Out] double[] row, int room, double timeout, out int error);
        [DllImport("lsl")] public static extern double lsl_pull_sample_str(IntPtr inlet, [Out] IntPtr[] row, int room, double timeout, out int error);
    }

    public class Handle : IDisposable
    {
        internal IntPtr self;
        public void Dispose() { }
    }

    public static class LSL
    {
        public const double IRREGULAR_RATE = 0;
        public static double local_clock() => C.lsl_local_clock();
    }

    public struct XMLElement
    {
        internal IntPtr self;
        public XMLElement append_child(string name) => new XMLElement { self = C.lsl_append_child(self, name) };
        public XMLElement append_child_value(string name, string value) => new XMLElement { self = C.lsl_append_child_value(self, name, value) };
    }

    public class StreamInfo : Handle
    {
        internal StreamInfo(IntPtr found) { self = found; }
        public StreamInfo(string name, string type, int channels, double rate, channel_format_t format, string id)
            : this(C.lsl_create_streaminfo(name, type, channels, rate, format, id)) { }
        public XMLElement desc() => new XMLElement { self = C.lsl_get_desc(self) };
    }

    public class StreamOutlet : Handle
    {
        public StreamOutlet(StreamInfo info) { self = C.lsl_create_outlet(info.self, 0, 360); }
        public void push_sample(double[] row, double stamp = 0) => C.lsl_push_sample_dt(self, row, stamp);
        public void push_sample(string[] row, double stamp = 0) => C.lsl_push_sample_strt(self, row, stamp);
    }

    public class StreamInlet : Handle
    {
        int error;

        public StreamInlet(StreamInfo info) { self = C.lsl_create_inlet(info.self, 360, 0, 1); }

        public double time_correction(double timeout)
        {
            double correction = C.lsl_time_correction(self, timeout, out error);
            if (error != 0) throw new TimeoutException();
            return correction;
        }

        public double pull_sample(double[] row, double timeout) => C.lsl_pull_sample_d(self, row, row.Length, timeout, out error);

        public double pull_sample(string[] row, double timeout)
        {
            var texts = new IntPtr[1];
            double stamp = C.lsl_pull_sample_str(self, texts, 1, timeout, out error);
            if (stamp != 0) row[0] = Marshal.PtrToStringAnsi(texts[0]);
            return stamp;
        }
    }

    public class ContinuousResolver : Handle
    {
        public ContinuousResolver(string property, string value) { self = C.lsl_create_continuous_resolver_byprop(property, value, 5); }

        public StreamInfo[] results()
        {
            var found = new IntPtr[8];
            return found.Take(C.lsl_resolver_results(self, found, 8)).Select(info => new StreamInfo(info)).ToArray();
        }
    }
}
